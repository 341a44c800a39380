import { Anchor } from "@mantine/core";
import { Link, Route, Switch } from "wouter";
import { useAnswer } from "./api/answers";
import type { Site } from "./api/clusters";
import { ClustersPage } from "./clusters/ClustersPage";
import { GraphPage } from "./graph/GraphPage";
import { RunPage } from "./run/RunPage";
import { RunsPage } from "./runs/RunsPage";
import { SharePage } from "./share/SharePage";
import { Shell } from "./shell/Shell";
import { Answered } from "./ui/Answered";
import { Page } from "./ui/Page";
import { UsagePage } from "./usage/UsagePage";

export function App() {
  const site = useAnswer<Site>("/api/site", { every: 15_000 });
  return (
    <Shell version={site.data?.version}>
      <Answered answer={site} from="ferry">
        {({ machines, clusters }) => (
          <Switch>
            <Route path={/^\/(runs\/?)?$/}>
              <RunsPage machines={machines} />
            </Route>
            <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
            <Route path="/clusters">
              <ClustersPage clusters={clusters} />
            </Route>
            <Route path="/share">
              <SharePage clusters={clusters} />
            </Route>
            <Route path="/graph">
              <GraphPage machines={machines} clusters={clusters} />
            </Route>
            <Route path="/usage">
              <UsagePage clusters={clusters} />
            </Route>
            <Route>
              <Page title="No such page">
                <Anchor component={Link} href="/">
                  Go to your runs
                </Anchor>
              </Page>
            </Route>
          </Switch>
        )}
      </Answered>
    </Shell>
  );
}
