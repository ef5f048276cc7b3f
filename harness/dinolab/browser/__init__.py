"""Everything that touches a browser. Nothing outside this package imports Selenium."""
