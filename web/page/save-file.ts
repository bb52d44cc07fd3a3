/** Has the browser save a file. */
export function saveFile(name: string, contents: Blob): void {
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(contents),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
