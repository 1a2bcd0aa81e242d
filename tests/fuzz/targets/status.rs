#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    git_decide::fuzzing::status(bytes, git_decide_fuzz::scratch());
});
