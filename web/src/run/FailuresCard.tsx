import { Group, Stack, Text } from "@mantine/core";
import type { FailureGroup, Failures, Run } from "../api/runs";
import { whyFailed } from "../runs/runWords";
import { counted, listed } from "../text/format";
import { Answered, Warning } from "../ui/Answered";
import { Card, Notes } from "../ui/Page";
import { StateMark } from "../ui/State";
import { asShown } from "./log/transcript";
import { TaskLink } from "./TaskLink";
import { useRunPart } from "./useRunPart";

function Cause({ group }: { group: FailureGroup }) {
  return (
    <Stack component="article" gap={6} className="name">
      <Group gap="2px 8px">
        <StateMark state="failed" />
        <Text fw={600}>
          {counted(group.count, "task")}: {whyFailed(group)}
        </Text>
        <Text ml="auto">
          <TaskLink task={group.first}>{listed(`Log of task ${group.first}`, group.params)}</TaskLink>
        </Text>
      </Group>
      {group.last_errors.length > 0 && (
        <pre className="terminal">{group.last_errors.map(asShown).join("\n")}</pre>
      )}
      {group.count > 1 && <Notes notes={[`Tasks ${group.tasks.replaceAll(",", ", ")}`]} />}
    </Stack>
  );
}

export function FailuresCard({ run }: { run: Run }) {
  const answer = useRunPart<Failures>(run, "failures", 3000);
  return (
    <Card title="Failures" about="Grouped by their cause and last words">
      <Answered answer={answer} from={run.cluster}>
        {({ groups, unexamined, advice }) => (
          <>
            <div className="halves">
              {groups.map((group) => (
                <Cause key={group.first} group={group} />
              ))}
            </div>
            {unexamined > 0 && (
              <Notes
                notes={[
                  `${counted(unexamined, "more task")} failed: ferry tasks ${run.id} --failed lists them all.`,
                ]}
              />
            )}
            {advice.length > 0 && (
              // For a script's own error, the advice mostly repeats its group.
              <details open={groups.some(({ reason }) => reason !== "exit")}>
                <summary>What to try</summary>
                <Stack gap="xs" mt="xs">
                  {advice.map(({ what, next }) => (
                    <Warning key={what} what={what} next={next} />
                  ))}
                </Stack>
              </details>
            )}
          </>
        )}
      </Answered>
    </Card>
  );
}
