import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const FONT =
  '-apple-system, BlinkMacSystemFont, "Segoe UI", Inter, Roboto, "Noto Sans", "Liberation Sans", sans-serif';

export const theme = createTheme({
  fontFamily: FONT,
  headings: { fontFamily: FONT, fontWeight: "650" },
  primaryShade: 8,
  black: "#212529",
  colors: {
    dark: [
      "#e3e6ea",
      "#c3c9d1",
      "#a3abb5",
      "#8a939e",
      "#414852",
      "#363c45",
      "#272c33",
      "#1e2227",
      "#16191d",
      "#14171a",
    ],
  },
  defaultRadius: "md",
  respectReducedMotion: true,
  components: {
    Text: { defaultProps: { size: "sm" } },
    SegmentedControl: { defaultProps: { bg: "var(--track)", withItemsBorders: false } },
    Modal: {
      defaultProps: { centered: true, lockScroll: false, closeButtonProps: { "aria-label": "Close" } },
    },
    Anchor: { defaultProps: { size: "sm" } },
  },
});

// The library's own dimmed text is too faint to read.
export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5c6670",
    "--mantine-color-placeholder": "#737d87",
    "--page": "#f4f6f8",
    "--line": "#e1e5ea",
    "--well": "#f6f8fa",
    "--track": "#e1e5ea",
  },
  dark: {
    "--page": "#14171a",
    "--line": "#323841",
    "--well": "#16191d",
    "--track": "#0c0e10",
  },
});
