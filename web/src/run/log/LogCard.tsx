import { ActionIcon, Code, Group, Text, TextInput } from "@mantine/core";
import type { SubmitEvent } from "react";
import type { Run, Task } from "../../api/runs";
import { whyFailed } from "../../runs/runWords";
import { positiveInteger, useAddress } from "../../text/address";
import { listed, parameters, size, span } from "../../text/format";
import { Answered } from "../../ui/Answered";
import { Icon } from "../../ui/Icon";
import { Card } from "../../ui/Page";
import { State } from "../../ui/State";
import { eraOf } from "../useRunPart";
import { LogText } from "./LogText";
import { useLog } from "./useLog";

export const LOG_ID = "log";

function TaskChoice({ task, total }: { task: number; total: number }) {
  const { change } = useAddress();
  const go = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const typed = positiveInteger(new FormData(event.currentTarget).get("task") as string);
    if (typed) change({ task: typed });
    event.currentTarget.reset();
  };
  return (
    <Group gap={6}>
      <form onSubmit={go}>
        <TextInput
          name="task"
          type="number"
          min={1}
          max={total}
          size="xs"
          w={110}
          aria-label="Go to task"
          placeholder="Go to task"
        />
      </form>
      <ActionIcon
        variant="default"
        size={30}
        aria-label="Previous task"
        disabled={task <= 1}
        onClick={() => change({ task: task - 1 })}
      >
        <Icon name="previous" />
      </ActionIcon>
      <ActionIcon
        variant="default"
        size={30}
        aria-label="Next task"
        disabled={task >= total}
        onClick={() => change({ task: task + 1 })}
      >
        <Icon name="next" />
      </ActionIcon>
    </Group>
  );
}

function Facts({ task }: { task: Task }) {
  return (
    <Group gap="2px 12px">
      <State state={task.state} />
      <Text c="dimmed" className="name">
        {listed(
          task.state === "failed" && whyFailed(task),
          task.seconds !== null && span(task.seconds),
          task.max_rss_bytes !== null && size(task.max_rss_bytes),
          task.host,
          task.attempts > 1 && `attempt ${task.attempts}`,
        )}
      </Text>
    </Group>
  );
}

export function LogCard({ run, task }: { run: Run; task: number }) {
  const answer = useLog(run.id, task, eraOf(run));
  const { total } = run.tasks;
  return (
    <div id={LOG_ID} className="log-card">
      <Card
        title={total > 1 ? `Log of task ${task}` : "Log"}
        about={answer.data && parameters(answer.data.task.params)}
        controls={total > 1 && <TaskChoice task={task} total={total} />}
      >
        <Answered answer={answer} from={run.cluster}>
          {(log) => (
            <>
              <Facts task={log.task} />
              <LogText key={task} log={log} />
              {log.isCut && (
                <Text size="xs" c="dimmed">
                  Only the end is shown. For all of it: <Code>{`ferry logs ${run.id} --task ${task}`}</Code>
                </Text>
              )}
            </>
          )}
        </Answered>
      </Card>
    </div>
  );
}
