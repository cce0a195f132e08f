import { createContext } from 'preact';
import { useEffect, useState } from 'preact/hooks';

export type Theme = 'light' | 'dark';

/** For what is drawn on a canvas, which style sheets do not reach. */
export const ThemeContext = createContext<Theme>('light');

/** The system's theme, until the returned function switches to the other. */
export function useTheme(): [Theme, () => void] {
  const [system] = useState(() => matchMedia('(prefers-color-scheme: dark)'));
  const [isDark, setDark] = useState(system.matches);
  useEffect(() => system.addEventListener('change', () => setDark(system.matches)), [system]);
  const theme = isDark ? 'dark' : 'light';
  document.documentElement.style.colorScheme = theme;
  return [theme, () => setDark(!isDark)];
}
