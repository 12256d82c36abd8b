#include "engine/frameworks/paddle_3/framework.h"

#include "engine/frameworks/paddle_3/dialect.h"
#include "engine/frameworks/paddle_3/policy/paddle_3_policy.h"
#include "engine/frameworks/paddle_3/reader/program_reader.h"
#include "engine/frameworks/paddle_3/records/messages.h"

namespace kernelscope {

Framework paddle3Framework() {
    return {
        .title = "Paddle 3",
        .dialect = &paddle3::dialect(),
        .policies = {&paddle3::policy()},
        .backends = {{"CPU"}, {"ONEDNN"}, {"GPU"}, {"GPUDNN"}},
        .modelReaders = {paddle3::kProgramReader},
        .messages = paddle3::messages(),
        .logNaming = {.meansOp = paddle3::meansOp, .namesInnerOps = true},
        .leftOut = "Paddle Inference's fusions are left out.",
        .settingText = paddle3::settingText,
        .uncheckedIn = paddle3::uncheckedIn,
    };
}

}  // namespace kernelscope
