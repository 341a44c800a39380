import { Button, Group, Table, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { amount } from "../text/format";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  isNumber?: boolean;
  /** Left out on a narrow screen. */
  isDetail?: boolean;
  width?: string;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row, index: number) => string | number;
  /** How many rows to show until more are asked for. */
  atFirst?: number;
}

const MORE = 100;

function classOf({ isNumber, isDetail }: { isNumber?: boolean; isDetail?: boolean }) {
  return `${isNumber ? "number" : "name"} ${isDetail ? "wide-only" : ""}`;
}

export function DataTable<Row>({ label, columns, rows, keyOf, atFirst = Infinity }: Props<Row>) {
  const [most, setMost] = useState(atFirst);
  return (
    <div>
      <div className="scroller">
        <Table
          aria-label={label}
          highlightOnHover
          borderColor="var(--line)"
          highlightOnHoverColor="var(--well)"
        >
          <Table.Thead>
            <Table.Tr>
              {columns.map((column) => (
                <Table.Th key={column.title} scope="col" className={classOf(column)} w={column.width}>
                  {column.title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {rows.slice(0, most).map((row, index) => (
              <Table.Tr key={keyOf(row, index)}>
                {columns.map((column) => (
                  <Table.Td key={column.title} className={classOf(column)}>
                    {column.cell(row)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {rows.length > most && (
        <Group justify="center" mt="xs">
          <Text size="xs" c="dimmed">
            {amount(most)} of {amount(rows.length)}
          </Text>
          <Button variant="default" size="xs" onClick={() => setMost(most + MORE)}>
            Show more
          </Button>
        </Group>
      )}
    </div>
  );
}
