// What Bun needs and wine 8 lacks. Built as bcryptprimitives.dll, which the binary loads before it starts.
#include <windows.h>
#include <ntsecapi.h>
#include <string.h>
#include <winternl.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, (ULONG)size); }

static DWORD WINAPI discard_memory(PVOID address, SIZE_T size) {
  VirtualAlloc(address, size, MEM_RESET, PAGE_READWRITE);
  return ERROR_SUCCESS;
}

// Wine cannot open \Device\HarddiskVolumeN\path. Every file of the tests is on the drive Z.
static NTSTATUS NTAPI create_file(PHANDLE file, ACCESS_MASK access, POBJECT_ATTRIBUTES object, PIO_STATUS_BLOCK status,
    PLARGE_INTEGER size, ULONG attributes, ULONG sharing, ULONG disposition, ULONG options, PVOID extra, ULONG length) {
  OBJECT_ATTRIBUTES copy = *object;
  UNICODE_STRING *given = object->ObjectName, name;
  WCHAR path[2048] = L"\\??\\Z:";
  const size_t volume = wcslen(L"\\Device\\HarddiskVolume2"), count = given->Length / sizeof(WCHAR);
  if (count > volume && count < 2048 && wcsncmp(given->Buffer, L"\\Device\\HarddiskVolume", volume - 1) == 0) {
    RtlInitUnicodeString(&name, wcsncat(path, given->Buffer + volume, count - volume));
    copy.ObjectName = &name;
  }
  return NtCreateFile(file, access, &copy, status, size, attributes, sharing, disposition, options, extra, length);
}

// FileDispositionInformationEx deletes a file even if it is read-only. Wine has only the older kind, which does not.
static NTSTATUS NTAPI set_information(HANDLE file, PIO_STATUS_BLOCK status, PVOID data, ULONG size, FILE_INFORMATION_CLASS kind) {
  if (kind != 64) return NtSetInformationFile(file, status, data, size, kind);
  WCHAR path[2048];
  if (GetFinalPathNameByHandleW(file, path, 2048, 0)) SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL);
  BOOLEAN deletes = *(ULONG *)data & 1;
  return NtSetInformationFile(file, status, &deletes, sizeof deletes, FileDispositionInformation);
}

// This changes the binary's imports in memory, so the binary's file stays as released.
static void rebind(const char *name, void *function) {
  char *base = (char *)GetModuleHandleW(NULL);
  IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
  DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(base + imports); library->Name; library++) {
    IMAGE_THUNK_DATA *named = (void *)(base + library->OriginalFirstThunk), *bound = (void *)(base + library->FirstThunk);
    for (; named->u1.AddressOfData; named++, bound++) {
      if (IMAGE_SNAP_BY_ORDINAL(named->u1.Ordinal)) continue;
      if (strcmp((char *)((IMAGE_IMPORT_BY_NAME *)(base + named->u1.AddressOfData))->Name, name) != 0) continue;
      DWORD protection;
      VirtualProtect(bound, sizeof *bound, PAGE_READWRITE, &protection);
      bound->u1.Function = (ULONG_PTR)function;
      VirtualProtect(bound, sizeof *bound, protection, &protection);
    }
  }
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  rebind("DiscardVirtualMemory", discard_memory);
  rebind("NtCreateFile", create_file);
  rebind("NtSetInformationFile", set_information);
  return TRUE;
}
