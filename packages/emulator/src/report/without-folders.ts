import { basename } from 'node:path';
import { printable } from '@ibkit/codec';

/** The folders of a path that a message quotes from a file, such as a topology's `do !/etc/x`. */
const FOLDERS = /(?<=^|[\s"'!=(])(?:~|\.\.?)?(?:\/[^/\s"']+)+\/(?=[^/\s])/g;

/**
 * Makes a function that leaves only the names of files in a message, since a report is passed
 * around. `sources` are the files that were read, whose paths may be relative or hold spaces.
 */
export function withoutFolders(sources: Iterable<string>): (message: string) => string {
  const paths = [...new Set(Array.from(sources, printable))]
    .filter((path) => path !== basename(path))
    .sort((a, b) => b.length - a.length);
  return (message) =>
    paths
      .reduce((text, path) => text.replaceAll(path, () => basename(path)), printable(message))
      .replace(FOLDERS, '');
}
