int main() { return CODE; }
