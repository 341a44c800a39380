import { Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { get } from "../api/requests";
import { imageOf } from "../charts/Chart";
import { useAddress } from "../text/address";
import { Icon } from "../ui/Icon";
import { requestFor } from "./view";

const ROUTES = { csv: "/api/usage.csv", json: "/api/usage" };
const TIME_TO_SAVE_MS = 60_000;

function save(href: string, download: string) {
  Object.assign(document.createElement("a"), { href, download }).click();
}

/** Saves the rows of this grouping, for the period and the selection in the address. */
export function Export({ by, chart }: { by: string; chart?: string }) {
  const { query } = useAddress();
  const name = ["usage-by", by, query.get("from"), query.get("to")].filter(Boolean).join("-");
  const saving = useMutation({
    mutationFn: async (kind: keyof typeof ROUTES | "png") => {
      if (kind === "png") {
        const image = chart && imageOf(chart);
        if (image) save(image, `${name}.png`);
        return;
      }
      // Not a plain link, which would save the server's "ask again" as the file.
      const href = URL.createObjectURL(await (await get(requestFor(query, by, ROUTES[kind]))).blob());
      save(href, `${name}.${kind}`);
      setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE_MS);
    },
  });
  return (
    <Group gap={6} role="group" aria-label="Export">
      {(["csv", "json", ...(chart ? (["png"] as const) : [])] as const).map((kind) => (
        <Button
          key={kind}
          variant="default"
          size="xs"
          px={9}
          leftSection={<Icon name="download" size={14} />}
          loading={saving.isPending && saving.variables === kind}
          onClick={() => saving.mutate(kind)}
        >
          {kind.toUpperCase()}
        </Button>
      ))}
      {saving.error && (
        <Text role="alert" size="xs">
          {saving.error.message}
        </Text>
      )}
    </Group>
  );
}
