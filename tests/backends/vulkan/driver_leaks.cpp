// The drivers and the validation layer lose some memory of their own. Vulkan objects that we leak are counted
// by the shim instead.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
    return "leak:libvulkan_lvp.so\nleak:libvulkan_radeon.so\nleak:libVkLayer_khronos_validation.so\n";
}
