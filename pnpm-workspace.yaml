packages:
  - packages/*
  - tools/*
confirmModulesPurge: false
engineStrict: true
ignoredBuiltDependencies:
  - esbuild
