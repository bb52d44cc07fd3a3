// A dependency that Vite finds late would reload the page in the middle of a test.
export default { optimizeDeps: { entries: ['index.html', '*-check.js'] } };
