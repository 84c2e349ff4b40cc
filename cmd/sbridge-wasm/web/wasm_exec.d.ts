// The parts of Go's wasm_exec.js that runtime.js uses. The build takes that file from GOROOT.

declare global {
  class Go {
    importObject: WebAssembly.Imports;
    exited: boolean;
    exit: (code: number) => void;
    run(instance: WebAssembly.Instance): Promise<void>;
    _scheduledTimeouts: Map<number, number>;
  }
}

export {};
