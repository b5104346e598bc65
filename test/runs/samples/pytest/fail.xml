<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="1" tests="6" time="0.087" timestamp="2026-12-25T07:11:46.844152+00:00" hostname="localhost"><testcase classname="test_a.TestMath" name="test_adds" time="0.001" /><testcase classname="test_a.TestMath" name="test_divides" time="0.001"><failure message="assert 1 == 2">self = &lt;test_a.TestMath object at 0x7f50d5460190&gt;

&gt;   def test_divides(self): assert 1 == 2
                            ^^^^^^^^^^^^^
E   assert 1 == 2

test_a.py:4: AssertionError</failure></testcase><testcase classname="test_a" name="test_odd[a - b]" time="0.001"><failure message="assert [1] == 2">text = 'a - b'

    @pytest.mark.parametrize("text", ["a - b", "&lt;x&gt; [y"])
    def test_odd(text):
&gt;       assert [1] == 2
E       assert [1] == 2

test_a.py:7: AssertionError</failure></testcase><testcase classname="test_a" name="test_odd[&lt;x&gt; [y]" time="0.001"><failure message="assert [1] == 2">text = '&lt;x&gt; [y'

    @pytest.mark.parametrize("text", ["a - b", "&lt;x&gt; [y"])
    def test_odd(text):
&gt;       assert [1] == 2
E       assert [1] == 2

test_a.py:7: AssertionError</failure></testcase><testcase classname="test_a" name="test_reads" time="0.000"><error message="failed on setup with &quot;RuntimeError: no - db&quot;">@pytest.fixture
&gt;   def db(): raise RuntimeError("no - db")
              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   RuntimeError: no - db

test_a.py:9: RuntimeError</error></testcase><testcase classname="test_a" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase></testsuite></testsuites>