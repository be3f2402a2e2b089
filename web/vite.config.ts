import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../src/siftwell/server/static",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1500, // the grid and the charts are large, and load only with their screens
  },
  server: { proxy: { "/api": { target: `http://127.0.0.1:${process.env.SIFTWELL_PORT ?? 8740}` } } },
});
