"""JavaScript and TypeScript, in files of their own or inline in HTML, read with tree-sitter."""
