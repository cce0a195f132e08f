/** Whether tests that need an outside program can run. In CI they must. */
export function available(found: boolean, debianPackage: string): boolean {
  if (!found && process.env.CI) throw new Error(`CI needs Debian's ${debianPackage}`);
  return found;
}
