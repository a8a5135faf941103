"""Reading a table from CSV, TSV, xlsx, JSON records or SQLite, as its owner sees it."""
