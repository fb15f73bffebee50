// What the probe uses of Node that its published types leave out.
/// <reference lib="es2024.string" />

declare namespace NodeJS {
  interface Process {
    moduleLoadList: string[];
    reallyExit(status: number): never;
    binding(name: "natives"): Record<string, string | undefined>;
  }
}

declare module "module" {
  namespace Module {
    const stripTypeScriptTypes: ((code: string, options: object) => string) | undefined;
  }
}
