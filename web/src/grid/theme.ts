import { themeQuartz } from "ag-grid-community";

/** In the studio's own colours, so that it follows light and dark. */
export const theme = themeQuartz.withParams({
  accentColor: "var(--mantine-primary-color-filled)",
  backgroundColor: "var(--mantine-color-body)",
  foregroundColor: "var(--mantine-color-text)",
  borderColor: "var(--sw-line)",
  headerBackgroundColor: "var(--sw-sunken)",
  browserColorScheme: "inherit",
  fontFamily: "inherit",
  fontSize: 13,
  dataFontSize: 13,
  headerFontWeight: 600,
  cellHorizontalPadding: 10,
  columnBorder: true,
  headerColumnBorder: true,
  headerColumnResizeHandleColor: "transparent",
  rowHoverColor: "var(--sw-sunken)",
  wrapperBorder: false,
  wrapperBorderRadius: 0,
});
