"""Runs a WASI program in the current folder, with relaxed SIMD in its deterministic profile.

That is close to how Arm behaves, and unlike V8 on x86.
"""

import sys

import wasmtime


def main() -> int:
    config = wasmtime.Config()
    config.wasm_relaxed_simd_deterministic = True
    config.cranelift_opt_level = "none"
    engine = wasmtime.Engine(config)
    system = wasmtime.WasiConfig()
    system.argv = sys.argv[1:]
    system.inherit_env()
    system.inherit_stdout()
    system.inherit_stderr()
    system.preopen_dir(".", "/")
    store = wasmtime.Store(engine)
    store.set_wasi(system)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()
    instance = linker.instantiate(store, wasmtime.Module.from_file(engine, sys.argv[1]))
    start = instance.exports(store)["_start"]
    assert isinstance(start, wasmtime.Func)
    try:
        start(store)
    except wasmtime.ExitTrap as ended:
        return int(ended.code)
    return 0


if __name__ == "__main__":
    sys.exit(main())
