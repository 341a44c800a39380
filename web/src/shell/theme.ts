import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif';

export const theme = createTheme({
  fontFamily: FONT,
  headings: { fontFamily: FONT, fontWeight: "650" },
  primaryShade: 8,
  defaultRadius: "md",
  respectReducedMotion: true,
  components: {
    Text: { defaultProps: { size: "sm" } },
    Anchor: { defaultProps: { size: "sm" } },
  },
});

// The library's own dimmed text is too faint to read.
export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5c6670",
    "--page": "#f4f6f8",
    "--line": "#e1e5ea",
    "--well": "#f6f8fa",
  },
  dark: {
    "--mantine-color-dimmed": "#a3abb5",
    "--mantine-color-text": "#e3e6ea",
    "--mantine-color-body": "#1e2227",
    "--mantine-color-default": "#272c33",
    "--mantine-color-default-border": "#414852",
    "--page": "#14171a",
    "--line": "#323841",
    "--well": "#16191d",
  },
});
