import { Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { asProblem, postJson } from "../api/requests";
import type { Run } from "../api/runs";
import { counted } from "../text/format";
import { Warning } from "../ui/Answered";

type Action = "cancel" | "resume";

interface FormProps {
  run: Run;
  action: Action;
  yes: string;
  no: string;
  onClose: () => void;
  children: ReactNode;
}

/** Posts the fields that were filled in, and stays open if ferry refuses. */
function ActionForm({ run, action, yes, no, onClose, children }: FormProps) {
  const client = useQueryClient();
  const path = `/api/runs/${run.id}`;
  const request = useMutation({
    mutationFn: (fields: object) => postJson<Run>(`${path}/${action}`, fields),
    onSuccess: async (changed) => {
      // A poll that is under way would bring back the old state.
      await client.cancelQueries({ queryKey: [path] });
      client.setQueryData([path], { data: changed });
      onClose();
    },
  });
  const submit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    request.mutate(Object.fromEntries([...new FormData(event.currentTarget)].filter(([, value]) => value)));
  };
  const problem = request.error && asProblem(request.error);
  return (
    <form onSubmit={submit}>
      <Stack>
        {children}
        {problem && <Warning what={problem.message} next={problem.next} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose} data-autofocus>
            {no}
          </Button>
          <Button type="submit" color={action === "cancel" ? "red" : undefined} loading={request.isPending}>
            {yes}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

export function RunActions({ run }: { run: Run }) {
  // What was asked stays in the dialog, even if the run ends meanwhile.
  const [asked, setAsked] = useState<Action | null>(null);
  const close = () => setAsked(null);
  const { total, done, running, waiting } = run.tasks;

  return (
    <div>
      {/* One button for both, so that it keeps the focus when the run ends or starts again. */}
      {(!run.over || (done < total && !run.purged)) && (
        <Button
          variant={run.over ? "filled" : "default"}
          onClick={() => setAsked(run.over ? "resume" : "cancel")}
        >
          {run.over ? "Resume…" : "Cancel…"}
        </Button>
      )}
      <Modal onClose={close} opened={asked === "cancel"} title={<b>Cancel run {run.id}?</b>}>
        <ActionForm run={run} action="cancel" yes="Cancel the run" no="Keep it running" onClose={close}>
          <Text>
            This stops {counted(running + waiting, "task")}. What is done is kept, and you can resume the rest
            later.
          </Text>
        </ActionForm>
      </Modal>
      <Modal onClose={close} opened={asked === "resume"} title={<b>Resume run {run.id}?</b>}>
        <ActionForm run={run} action="resume" yes="Resume the run" no="Not now" onClose={close}>
          <Text>
            This runs the {counted(total - done, "task")} not yet done, with your files as they are now.
          </Text>
          <Group grow align="flex-start">
            <TextInput name="mem" label="Memory a task" description="Such as 6G" placeholder="As before" />
            <TextInput name="time" label="Time a task" description="Such as 2h" placeholder="As before" />
          </Group>
        </ActionForm>
      </Modal>
    </div>
  );
}
