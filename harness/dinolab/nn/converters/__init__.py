"""Networks from other libraries, as the data that the page plays. torch is imported only by those who use it."""
