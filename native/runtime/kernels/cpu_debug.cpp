// ICPU_RUN_KF: a launch that the host performs itself, with no context and no stream.
#include "ascsim/cpu_debug.h"

#include <optional>

#include "machine/chip.h"
#include "runtime/streams/stream.h"

// The project's code has this function only if it asks which side it runs on, or multiplies on the cube.
extern const char projectTestsSides __asm__("ascsim_core_type") __attribute__((weak, visibility("default")));

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

std::optional<KernelMode> kernelMode;
uint64_t tilingKey = 0;

KernelKind kindOfMode() {
    if (machine::chip().unifiedCore) return KernelKind::Undeclared;
    // The documented default is MIX_MODE, in which a plain vector kernel would see twice its blocks.
    switch (kernelMode.value_or(&projectTestsSides != nullptr ? KernelMode::MIX_MODE : KernelMode::AIV_MODE)) {
        case KernelMode::MIX_MODE:
            return KernelKind::Mix1To2;
        case KernelMode::MIX_AIC_1_1:
            return KernelKind::Mix1To1;
        case KernelMode::AIC_MODE:
            return KernelKind::Cube;
        default:
            return KernelKind::Vector;
    }
}

}  // namespace

void ascsim_set_kernel_mode(KernelMode mode) { kernelMode = mode; }

void ascsim_set_tiling_key(uint64_t key) { tilingKey = key; }

uint64_t ascsim_tiling_key() { return tilingKey; }

void ascsim_run_now(Call runCall, const Kernel* given, uint32_t blocks, const void* arguments) {
    hostCall(runCall, [&](Call call) {
        if (blocks == 0 || blocks > maxBlocks) {
            machine::reportRange(call, "numBlocks", blocks, 1, maxBlocks, machine::Outcome::WrongData);
            return;
        }
        Kernel kernel = *given;
        const bool isVectorBodyAlone = kernel.cubeBody == nullptr && !kernelMode.has_value();
        if (kernel.kind == KernelKind::Undeclared && !isVectorBodyAlone) kernel.kind = kindOfMode();
        const auto result = machine::launch(nextHostTask(), {call, kernel, blocks, arguments});
        if (result.aclError != ACL_SUCCESS) printNewFindings();
    });
}
