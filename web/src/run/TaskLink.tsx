import { Anchor } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useAddress } from "../text/address";
import { LOG_ID } from "./log/LogCard";

/** Chooses a task from further down the page, and brings its log into view. */
export function TaskLink({ task, children }: { task: number; children: ReactNode }) {
  const { hrefWith } = useAddress();
  const reveal = () => document.getElementById(LOG_ID)?.scrollIntoView({ block: "nearest" });
  return (
    <Anchor component={Link} href={hrefWith({ task })} onClick={reveal} inherit>
      {children}
    </Anchor>
  );
}
