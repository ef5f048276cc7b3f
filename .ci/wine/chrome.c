/* Stands in for Chrome: it has a version, and runs until it is killed. */
#include <windows.h>

int main(void) { Sleep(INFINITE); }
