#include "engine/frameworks/pytorch/records/type_names.h"

#include <map>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {

DType dtypeInMessage(std::string_view name) {
    std::string word = lowered(trimmed(name));
    for (const std::string_view noise : {"struct ", "c10::", "at::", "torch.", "cuda.", "mps.", "xpu.", "cuda", "mps",
                                         "xpu", "cpu", "tensor", "type", "_", "'"}) {
        for (std::size_t at = word.find(noise); at != std::string::npos; at = word.find(noise, at))
            word.erase(at, noise.size());
    }
    using enum DType;
    static const std::map<std::string, DType, std::less<>> kNames{{"half", Float16},
                                                                  {"float", Float32},
                                                                  {"double", Float64},
                                                                  {"long", Int64},
                                                                  {"long int", Int64},
                                                                  {"long long", Int64},
                                                                  {"int", Int32},
                                                                  {"short", Int16},
                                                                  {"short int", Int16},
                                                                  {"char", Int8},
                                                                  {"signed char", Int8},
                                                                  {"byte", UInt8},
                                                                  {"unsigned char", UInt8},
                                                                  {"short unsigned int", UInt16},
                                                                  {"unsigned int", UInt32},
                                                                  {"long unsigned int", UInt64},
                                                                  {"complexfloat", Complex64},
                                                                  {"complex<float>", Complex64},
                                                                  {"complexdouble", Complex128},
                                                                  {"complex<double>", Complex128}};
    if (const auto found = kNames.find(word); found != kNames.end()) return found->second;
    if (word == "complexhalf" || word == "complex<half>") word = "complex32";
    if (word == "float8e8m0fnu") word = "float8e8m0";
    return word.starts_with("float8e") ? dtypeNamed(word) : parseDType(word).value_or(Unknown);
}

}  // namespace kernelscope::pytorch
