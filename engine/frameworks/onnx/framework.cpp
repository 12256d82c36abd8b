#include "engine/frameworks/onnx/framework.h"

#include "engine/frameworks/onnx/dialect.h"
#include "engine/frameworks/onnx/policy/policy.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/policy/registry_format.h"
#include "engine/frameworks/onnx/reader/onnx_reader.h"
#include "engine/frameworks/onnx/reader/tensor_file.h"
#include "engine/frameworks/onnx/records/messages.h"
#include "engine/frameworks/onnx/records/profile.h"
#include "engine/frameworks/onnx/session/runtime.h"
#include "engine/frameworks/onnx/unread_kinds.h"
#include "engine/frameworks/onnx/writer/model_writer.h"

namespace kernelscope {

Framework onnxFramework() {
    return {
        .title = "ONNX Runtime",
        .dialect = &onnxDialect(),
        .policies = {&onnxRuntimePolicy()},
        .backends = onnxruntime::providerBackends(),
        .modelReaders = {kOnnxReader},
        .registryFormats = {{isOnnxRuntimeRegistry, readOnnxRuntimeRegistry}},
        .profileFormats = {onnxRuntimeProfileFormat()},
        .tensorFormats = {kTensorProtoFormat},
        .unreadKinds = onnxUnreadKinds(),
        .messages = logs::onnxRuntimeMessages(),
        .logNaming = {.keepsNodeNames = true,
                      .releaseIn = logs::onnxRuntimeReleaseIn,
                      .errorMark = "[ONNXRuntimeError]"},
        .runtime = &onnxRuntimeItself(),
        .writer = &onnxWriter(),
    };
}

}  // namespace kernelscope
