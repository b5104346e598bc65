<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.646" timestamp="2026-12-25T07:11:47.633118+00:00" hostname="localhost"><testcase classname="" name="test_a" time="0.000"><error message="collection failure">/usr/local/lib/python3.15/site-packages/_pytest/python.py:508: in importtestmodule
    mod = import_path(
/usr/local/lib/python3.15/site-packages/_pytest/pathlib.py:596: in import_path
    importlib.import_module(module_name)
/usr/local/lib/python3.15/importlib/__init__.py:88: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
&lt;frozen importlib._bootstrap&gt;:1390: in _gcd_import
    ???
&lt;frozen importlib._bootstrap&gt;:1350: in _find_and_load
    ???
&lt;frozen importlib._bootstrap&gt;:1309: in _find_and_load_unlocked
    ???
&lt;frozen importlib._bootstrap&gt;:915: in _load_unlocked
    ???
/usr/local/lib/python3.15/site-packages/_pytest/assertion/rewrite.py:179: in exec_module
    source_stat, co = _rewrite_test(fn, self.config)
                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/usr/local/lib/python3.15/site-packages/_pytest/assertion/rewrite.py:348: in _rewrite_test
    tree = ast.parse(source, filename=strfn)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/usr/local/lib/python3.15/ast.py:46: in parse
    return compile(source, filename, mode, flags,
E     File "/project/test_a.py", line 1
E       def test_broken(:
E                       ^
E   SyntaxError: invalid syntax</error></testcase></testsuite></testsuites>