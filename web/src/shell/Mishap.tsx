import { Component, type ReactNode } from "react";
import { Warning } from "../ui/Answered";

/** Keeps a fault in one page from blanking the whole dashboard. Only a class can catch one. */
export class Mishap extends Component<{ children: ReactNode }, { fault?: string }> {
  state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  render() {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return <Warning what={`This page could not be drawn.\n${fault}`} next="reloading it" />;
  }
}
