"""The server, the pages and the HTML reports."""
