<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="bun test" tests="9" assertions="0" failures="5" skipped="2" time="0.008530787">
  <testsuite name="a.test.js" file="a.test.js" tests="7" assertions="0" failures="4" skipped="2" time="0.003790502" hostname="localhost" timestamp="2026-12-25T07:11:33.854Z">
    <testsuite name="math" file="a.test.js" line="7" tests="4" assertions="0" failures="3" skipped="0" time="0" hostname="localhost" timestamp="2026-12-25T07:11:33.854Z">
      <testcase name="adds" classname="math" time="0.000009" file="a.test.js" line="8" assertions="0" />
      <testsuite name="nested" file="a.test.js" line="9" tests="1" assertions="0" failures="1" skipped="0" time="0" hostname="localhost" timestamp="2026-12-25T07:11:33.854Z">
        <testcase name="divides" classname="nested &gt; math" time="0.0002" file="a.test.js" line="10" assertions="0">
          <failure type="Error" message="wrong">Error: wrong&#10;      at bad (a.test.js:5:26)&#10;</failure>
        </testcase>
      </testsuite>
      <testcase name="doubles 1" classname="math" time="0.000032" file="a.test.js" line="13" assertions="0">
        <failure type="Error" message="wrong">Error: wrong&#10;      at bad (a.test.js:5:26)&#10;</failure>
      </testcase>
      <testcase name="doubles 2" classname="math" time="0.000021" file="a.test.js" line="13" assertions="0">
        <failure type="Error" message="wrong">Error: wrong&#10;      at bad (a.test.js:5:26)&#10;</failure>
      </testcase>
    </testsuite>
    <testcase name="odd &lt;é&gt; &amp; #1 [x] (y)" classname="" time="0.000013" file="a.test.js" line="15" assertions="0">
      <failure type="Error" message="wrong">Error: wrong&#10;      at bad (a.test.js:5:26)&#10;</failure>
    </testcase>
    <testcase name="skipped" classname="" time="0" file="a.test.js" line="16" assertions="0">
      <skipped />
    </testcase>
    <testcase name="later" classname="" time="0" file="a.test.js" line="17" assertions="0">
      <skipped message="TODO" />
    </testcase>
  </testsuite>
  <testsuite name="b.test.js" file="b.test.js" tests="2" assertions="0" failures="1" skipped="0" time="0.000393718" hostname="localhost" timestamp="2026-12-25T07:11:33.858Z">
    <testsuite name="math" file="b.test.js" line="7" tests="1" assertions="0" failures="1" skipped="0" time="0" hostname="localhost" timestamp="2026-12-25T07:11:33.858Z">
      <testcase name="rounds" classname="math" time="0.00005" file="b.test.js" line="8" assertions="0">
        <failure type="Error" message="wrong">Error: wrong&#10;      at bad (b.test.js:5:26)&#10;</failure>
      </testcase>
    </testsuite>
    <testcase name="fine" classname="" time="0.000006" file="b.test.js" line="10" assertions="0" />
  </testsuite>
</testsuites>
