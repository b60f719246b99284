#pragma once

// Prints the rates of the finished run in a folder, and returns an exit status.
int print_results(const char *folder);
