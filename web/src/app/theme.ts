import { type CSSVariablesResolver, createTheme, type MantineColorsTuple } from "@mantine/core";

function shades(colors: string): MantineColorsTuple {
  return colors.split(" ") as unknown as MantineColorsTuple;
}

const inputs = ["TextInput", "PasswordInput", "NumberInput", "Textarea", "Select", "MultiSelect", "NativeSelect"];
const small = [
  ...inputs,
  "Autocomplete",
  "TagsInput",
  "FileInput",
  "Button",
  "Checkbox",
  "Switch",
  "Radio",
  "SegmentedControl",
];

export const theme = createTheme({
  colors: {
    brand: shades("#effaf8 #d5f2ed #aae4db #7ad1c5 #4dbbae #2aa396 #14897e #0f766e #115e59 #134e4a"),
    gray: shades("#f7f8f9 #f0f2f4 #e5e8eb #dadee3 #c8ced6 #a0a9b4 #667180 #49535f #323a44 #1d232b"),
    dark: shades("#dde1e6 #bac1ca #939ca8 #6b7582 #39414b #2e353e #242a31 #1a1f25 #15191e #101317"),
  },
  primaryColor: "brand",
  primaryShade: { light: 7, dark: 7 },
  black: "#1d232b",
  fontFamily: "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif",
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.125rem" }, h2: { fontSize: "0.9375rem" }, h3: { fontSize: "0.875rem" } },
  },
  defaultRadius: "6px",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    ...Object.fromEntries(small.map((name) => [name, { defaultProps: { size: "xs" } }])),
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Anchor: { defaultProps: { size: "sm" } },
    Badge: { defaultProps: { variant: "light", radius: "sm", size: "sm", tt: "none", fw: 500 } },
    Menu: { defaultProps: { shadow: "md" } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } }, styles: { title: { fontWeight: 600 } } },
    Table: { defaultProps: { verticalSpacing: 7, horizontalSpacing: "sm", fz: "sm", tabularNums: true } },
    Text: { defaultProps: { size: "sm" } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs" } },
  },
});

/** `--sw-line` draws the borders between panels, and `--sw-sunken` fills what lies behind them. */
export const variables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: { "--sw-line": colors.gray[2], "--sw-sunken": colors.gray[0], "--mantine-color-error": colors.red[9] },
  dark: { "--sw-line": colors.dark[5], "--sw-sunken": colors.dark[8], "--mantine-color-error": colors.red[4] },
});
