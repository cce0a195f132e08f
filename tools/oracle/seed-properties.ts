import fc from 'fast-check';

// A failure must come back on the next run.
fc.configureGlobal({ seed: 0x1b5eed });
