import { ActionIcon, Alert, Code, Text, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { useServerGone } from "../api/serverGone";
import { Icon } from "../ui/Icon";
import { Mishap } from "./Mishap";
import "./shell.css";

const PAGES = [
  { href: "/", label: "Runs", icon: "runs", paths: /^\/(runs|$)/ },
  { href: "/clusters", label: "Clusters", icon: "clusters", paths: /^\/clusters/ },
  { href: "/share", label: "Fair share", icon: "share", paths: /^\/share/ },
  { href: "/graph", label: "Graph", icon: "graph", paths: /^\/graph/ },
  { href: "/usage", label: "Usage", icon: "usage", paths: /^\/usage/ },
] as const;

function SchemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="default"
      size="lg"
      aria-label={`Use ${other} colours`}
      onClick={() => setColorScheme(other)}
    >
      <Icon name={other} />
    </ActionIcon>
  );
}

function ServerGone() {
  if (!useServerGone()) return null;
  return (
    <Alert color="red" icon={<Icon name="warning" />} title="ferry web has stopped or was restarted" mb="md">
      Start <Code>ferry web</Code> if need be, and open the address that it printed. Your runs go on without
      it.
    </Alert>
  );
}

export function Shell({ version, children }: { version?: string; children: ReactNode }) {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);

  // As after a real page load, the keyboard and the eye start at the top.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <>
      <header className="masthead">
        <div className="column">
          <button className="skip" onClick={() => main.current?.focus()}>
            Skip to the page
          </button>
          <div className="brand">
            <img src="/icon.svg" alt="" width={28} height={28} />
            ferry
          </div>
          <nav aria-label="Pages">
            {PAGES.map(({ href, label, icon, paths }) => (
              <Link key={href} href={href} aria-current={paths.test(path) ? "page" : undefined}>
                <Icon name={icon} />
                {label}
              </Link>
            ))}
          </nav>
          <Text c="dimmed" size="xs" ml="auto">
            {version}
          </Text>
          <SchemeSwitch />
        </div>
      </header>
      <main ref={main} tabIndex={-1} className="column">
        <ServerGone />
        <Mishap key={path}>{children}</Mishap>
      </main>
    </>
  );
}
