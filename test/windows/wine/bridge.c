// git.exe and sh.exe under wine. Each has bridge.ts run the Linux program of its name, and passes the streams along.
// A frame is a letter, a 32-bit length, and that many bytes.
#include <winsock2.h>
#include <windows.h>
#include <stdlib.h>
#include <wchar.h>

static SOCKET server;

static void send_frame(char kind, const char *data, int size) {
  send(server, &kind, 1, 0);
  send(server, (char *)&size, 4, 0);
  if (size > 0) send(server, data, size, 0);
}

static void send_text(char kind, const WCHAR *text) {
  static char bytes[1 << 17];
  send_frame(kind, bytes, WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, NULL, NULL) - 1);
}

static void receive(void *into, int size) {
  for (int got = 0, more; got < size; got += more)
    if ((more = recv(server, (char *)into + got, size - got, 0)) <= 0) ExitProcess(126);
}

static DWORD WINAPI pass_input(void *unused) {
  static char chunk[1 << 16];
  DWORD size;
  while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), chunk, sizeof chunk, &size, NULL) && size > 0) send_frame('i', chunk, size);
  send_frame('z', NULL, 0);
  return 0;
}

// As in Git for Windows, bin\sh.exe only launches usr\bin\sh.exe. So killing it does not end the shell.
static int launch(WCHAR *self, WCHAR *bin) {
  wcscpy(bin, L"\\usr\\bin\\sh.exe");
  STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
      .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE), .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION child;
  DWORD code = 126;
  if (!CreateProcessW(self, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) return code;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  return code;
}

int wmain(int count, WCHAR **words) {
  WCHAR self[2048], directory[2048];
  GetModuleFileNameW(NULL, self, 2000);
  WCHAR *bin = wcsstr(self, L"\\bin\\sh.exe");
  if (bin && !wcsstr(self, L"\\usr\\bin\\sh.exe")) return launch(self, bin);

  WSADATA sockets;
  WSAStartup(MAKEWORD(2, 2), &sockets);
  struct sockaddr_in address = {AF_INET, htons(atoi(getenv("BRIDGE_PORT"))), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  server = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(server, IPPROTO_TCP, TCP_NODELAY, (char *)&(int){1}, sizeof(int));
  if (connect(server, (struct sockaddr *)&address, sizeof address) != 0) return 126;
  for (WCHAR *variable = GetEnvironmentStringsW(); *variable; variable += wcslen(variable) + 1) send_text('v', variable);
  send_text('w', wcsstr(self, L"\\git.exe") ? L"git" : L"sh");
  for (int index = 1; index < count; index++) send_text('w', words[index]);
  GetCurrentDirectoryW(2048, directory);
  send_text('d', directory);
  CreateThread(NULL, 0, pass_input, NULL, 0, NULL);

  for (;;) {
    char kind;
    DWORD size;
    receive(&kind, 1);
    receive(&size, 4);
    char *data = malloc(size);
    receive(data, size);
    if (kind == 'x') ExitProcess((BYTE)data[0]);
    WriteFile(GetStdHandle(kind == 'o' ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), data, size, &size, NULL);
    free(data);
  }
}
