import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSize } from './hooks.js';

interface Props<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  readonly rowHeight: number;
  readonly selected: Item | undefined;
  onSelect(item: Item): void;
  classOf(item: Item): string;
  children(item: Item): ComponentChildren;
}

const SPARE_ROWS = 6;

/** A list box of any length, since only the rows in sight exist. */
export function VirtualList<Item>(props: Props<Item>): JSX.Element {
  const { label, items, rowHeight, selected, onSelect, classOf, children } = props;
  const box = useRef<HTMLDivElement>(null);
  const id = useId();
  const { height } = useSize(box);
  const [top, setTop] = useState(0);

  useLayoutEffect(() => {
    // Until it is measured, the selected row would go to the top, and hide what led up to it.
    if (height === 0) return;
    const element = box.current!;
    const y = rowHeight * Math.max(0, items.indexOf(selected!));
    const [above, below] = [element.scrollTop - y, y + rowHeight - element.scrollTop - height];
    if (Math.max(above, below) > rowHeight) element.scrollTop = y - (height - rowHeight) / 2;
    else if (above > 0) element.scrollTop -= above;
    else if (below > 0) element.scrollTop += below;
    setTop(element.scrollTop);
  }, [items, selected, rowHeight, height]);

  function onKeyDown(event: KeyboardEvent): void {
    const page = Math.max(1, Math.floor(height / rowHeight) - 1);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step === undefined || items.length === 0) return;
    event.preventDefault();
    onSelect(items[Math.max(0, Math.min(items.length - 1, items.indexOf(selected!) + step))]!);
  }

  const first = Math.max(0, Math.floor(top / rowHeight) - SPARE_ROWS);
  const shown = items.slice(first, Math.ceil((top + height) / rowHeight) + SPARE_ROWS);
  return (
    <div
      ref={box}
      class="virtual"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={shown.includes(selected!) ? id : undefined}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}
    >
      <div style={{ height: `${items.length * rowHeight}px` }}>
        {shown.map((item, i) => (
          // biome-ignore lint/a11y: the list box has the focus and takes the keys
          <div
            key={first + i}
            id={item === selected ? id : undefined}
            role="option"
            aria-selected={item === selected}
            aria-posinset={first + i + 1}
            aria-setsize={items.length}
            class={classOf(item)}
            style={{ top: `${(first + i) * rowHeight}px`, height: `${rowHeight}px` }}
            onClick={() => onSelect(item)}
          >
            {children(item)}
          </div>
        ))}
      </div>
    </div>
  );
}
