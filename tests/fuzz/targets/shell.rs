#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    git_decide::fuzzing::shell(bytes, git_decide_fuzz::scratch());
});
