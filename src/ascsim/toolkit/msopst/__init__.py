"""`msopst`: writes an operator's test cases as JSON, and runs them with every check on."""
