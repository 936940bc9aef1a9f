// Presses and releases Shift, as the user would.
#include <windows.h>

int main() {
    keybd_event(VK_SHIFT, 0, 0, 0);
    keybd_event(VK_SHIFT, 0, KEYEVENTF_KEYUP, 0);
}
