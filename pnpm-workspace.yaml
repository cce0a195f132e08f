packages:
  - packages/*
  - tools/*
  - docs/examples/trainer
confirmModulesPurge: false
engineStrict: true
ignoredBuiltDependencies:
  - esbuild
