<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="9" failures="5" errors="0" time="0.023435854">
    <testsuite name="a.test.js" timestamp="2026-12-25T07:11:45.354Z" hostname="localhost" tests="7" failures="4" errors="0" skipped="2" time="0.012158057">
        <testcase classname="a.test.js" name="math &gt; adds" time="0.00079125">
        </testcase>
        <testcase classname="a.test.js" name="math &gt; nested &gt; divides" time="0.007712608">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad a.test.js:5:9
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="math &gt; doubles 1" time="0.000578864">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad a.test.js:5:9
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="math &gt; doubles 2" time="0.000407008">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad a.test.js:5:9
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="odd &lt;é&gt; &amp; #1 [x] (y)" time="0.000271492">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad a.test.js:5:9
            </failure>
        </testcase>
        <testcase classname="a.test.js" name="skipped" time="0">
            <skipped/>
        </testcase>
        <testcase classname="a.test.js" name="later" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="b.test.js" timestamp="2026-12-25T07:11:45.381Z" hostname="localhost" tests="2" failures="1" errors="0" skipped="0" time="0.011277797">
        <testcase classname="b.test.js" name="math &gt; rounds" time="0.008842967">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad b.test.js:5:9
            </failure>
        </testcase>
        <testcase classname="b.test.js" name="fine" time="0.000304344">
        </testcase>
    </testsuite>
</testsuites>
