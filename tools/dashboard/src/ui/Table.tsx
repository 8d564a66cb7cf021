// Shows a page of rows at a time, so that its cost does not grow with their number.
import { useMemo, useState, type ReactNode } from "react";
import { count } from "./format";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** "number" is aligned right, "prose" wraps, and "bar" takes a fixed share of the width. */
  kind?: "number" | "prose" | "bar";
  sortBy?: (row: Row) => number;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  pageSize?: number;
  /** Stands in for a table without rows. */
  empty?: ReactNode;
}

export function Table<Row>({ label, rows, columns, pageSize = 10, empty }: Props<Row>) {
  const [wantedPage, setPage] = useState(0);
  const [order, setOrder] = useState<{ title: string; by: (row: Row) => number; sign: number }>();
  const sorted = useMemo(() => {
    if (!order) return rows;
    const keys = rows.map((row) => order.sign * order.by(row) || 0);
    return [...rows.keys()].sort((a, b) => keys[a] - keys[b]).map((index) => rows[index]);
  }, [rows, order]);
  if (empty && rows.length === 0) return empty;
  const lastPage = Math.max(0, Math.ceil(rows.length / pageSize) - 1);
  const page = Math.min(wantedPage, lastPage);
  const shown = sorted.slice(page * pageSize, (page + 1) * pageSize);

  const heading = ({ title, kind, sortBy }: Column<Row>, index: number) => {
    const sign = order?.title === title ? order.sign : 0;
    const sort = () => {
      if (sortBy) setOrder({ title, by: sortBy, sign: -sign || -1 });
      setPage(0);
    };
    return (
      <th key={index} className={kind} aria-sort={sign ? (sign > 0 ? "ascending" : "descending") : undefined}>
        {sortBy ? <button onClick={sort}>{title}</button> : title}
      </th>
    );
  };

  return (
    <>
      <div className="scroller" tabIndex={0} role="region" aria-label={`${label}, scrollable`}>
        <table aria-label={label}>
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
          <tbody>
            {shown.map((row, place) => (
              <tr key={place}>
                {columns.map(({ cell, kind }, index) => (
                  <td key={index} className={kind}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {lastPage > 0 && (
        <div className="pager">
          <span className="muted">
            {count(page * pageSize + 1)} to {count(page * pageSize + shown.length)} of {count(rows.length)}
          </span>
          <button className="small" disabled={page === 0} onClick={() => setPage(page - 1)}>
            Previous
          </button>
          <button className="small" disabled={page === lastPage} onClick={() => setPage(page + 1)}>
            Next
          </button>
        </div>
      )}
    </>
  );
}
