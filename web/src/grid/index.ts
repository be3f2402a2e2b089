export * from "./DownloadMenu";
export * from "./Grid";
export type { Sort } from "./Header";
export * from "./PreviewGrid";
export * from "./pages";
export * from "./table";
export * from "./usePreview";
