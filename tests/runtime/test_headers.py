"""The ACL headers and symbols, as a compiler other than ascsim's driver meets them."""

from ascsim.spec.acl import all_headers

LACKING = "aclrtSnapShotProcessLock"


def test_every_function_links_and_one_that_is_lacking_says_so(cli, tmp_path):
    includes = "".join(f'#include "acl/{header.name}"\n' for header in all_headers())
    table = ", ".join(f"(void (*)(void)){name}" for header in all_headers() for name in header.function_names)
    (tmp_path / "host.c").write_text(
        f'{includes}#include "securec.h"\nvoid (*all[])(void) = {{{table}}};\n'
        "int main(void) {\n"
        '    char text[4] = "abc";\n'
        '    if (memcpy_s(text, 4, "12345", 5) != ERANGE_AND_RESET || text[0] != 0) return 1;\n'
        f"    return {LACKING}(0, 0);\n"
        "}\n"
    )
    flags = 'host.c -Wall -Wextra -Werror -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -lascendcl'
    done = cli("exec", "--", "sh", "-c", f"gcc {flags} && g++ {flags} && ./a.out", result=True)
    assert done.returncode == 3, done.stderr
    assert LACKING in done.stderr
