/* The bounds-checked string functions that host code takes from the toolkit. It is C as well as C++. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef int errno_t;

#define EOK 0
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

static inline errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
    if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (!dest) return EINVAL;
    memset(dest, c, count < destMax ? count : destMax);
    return count <= destMax ? EOK : ERANGE_AND_RESET;
}

static inline errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
    if (destMax == 0 || destMax > SECUREC_MEM_MAX_LEN) return ERANGE;
    if (!dest) return EINVAL;
    if (!src || count > destMax) {
        memset(dest, 0, destMax);
        return src ? ERANGE_AND_RESET : EINVAL_AND_RESET;
    }
    memmove(dest, src, count);
    return EOK;
}

static inline errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
    const size_t to = (size_t)dest, from = (size_t)src;
    const errno_t result = memmove_s(dest, destMax, src, count);
    if (result != EOK || to == from || (to > from ? to - from : from - to) >= count) return result;
    memset(dest, 0, destMax);
    return EOVERLAP_AND_RESET;
}

static inline errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count) {
    size_t length = 0;
    if (destMax == 0 || destMax > SECUREC_STRING_MAX_LEN) return ERANGE;
    if (!dest) return EINVAL;
    while (src && length < count && src[length] != '\0') ++length;
    if (!src || length >= destMax) {
        dest[0] = '\0';
        return src ? ERANGE_AND_RESET : EINVAL_AND_RESET;
    }
    memmove(dest, src, length);
    dest[length] = '\0';
    return EOK;
}

static inline errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
    return strncpy_s(dest, destMax, src, SECUREC_STRING_MAX_LEN);
}

static inline errno_t strcat_s(char* dest, size_t destMax, const char* src) {
    size_t length = 0;
    errno_t result;
    while (dest && length < destMax && dest[length] != '\0') ++length;
    result = strcpy_s(dest ? dest + length : dest, destMax - length, src);
    if (result != EOK && dest && destMax != 0) dest[0] = '\0';
    return result;
}

/* These return the length of the text, or -1 if it is cut short. */
__attribute__((format(printf, 4, 0))) static inline int vsnprintf_s(char* dest, size_t destMax, size_t count,
                                                                    const char* format, va_list arguments) {
    const size_t room = count < destMax ? count + 1 : destMax;
    const int length = dest && format && room != 0 ? vsnprintf(dest, room, format, arguments) : -1;
    return length >= 0 && (size_t)length < room ? length : -1;
}

__attribute__((format(printf, 4, 5))) static inline int snprintf_s(char* dest, size_t destMax, size_t count,
                                                                   const char* format, ...) {
    va_list arguments;
    int length;
    va_start(arguments, format);
    length = vsnprintf_s(dest, destMax, count, format, arguments);
    va_end(arguments);
    return length;
}

__attribute__((format(printf, 3, 4))) static inline int sprintf_s(char* dest, size_t destMax, const char* format, ...) {
    va_list arguments;
    int length;
    va_start(arguments, format);
    length = vsnprintf_s(dest, destMax, destMax, format, arguments);
    va_end(arguments);
    if (length < 0 && dest && destMax != 0) dest[0] = '\0';
    return length;
}
