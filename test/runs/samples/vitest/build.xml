<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="2" failures="2" errors="0" time="0.010527145">
    <testsuite name="a.test.js" timestamp="2026-12-25T07:11:47.396Z" hostname="localhost" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="a.test.js" name="a.test.js" time="0">
            <failure message="Parse failure: Unexpected token `=`. Expected yield, an identifier, [ or {
At file: /project/a.test.js:2:26" type="RollupError">
RollupError: Parse failure: Unexpected token `=`. Expected yield, an identifier, [ or {
At file: /project/a.test.js:2:26
  File: /project/a.test.js:2:26
  1  |  import {describe,test} from &quot;vitest&quot;; import assert from &quot;node:assert&quot;;
  2  |  test(&quot;broken&quot;,()=&gt;{ const = ; });
     |                            ^
  3  |  
 ❯ getRollupError node_modules/rollup/dist/es/shared/parseAst.js:356:41
 ❯ convertProgram node_modules/rollup/dist/es/shared/parseAst.js:1181:26
 ❯ parseAstAsync node_modules/rollup/dist/es/shared/parseAst.js:2171:106
 ❯ ssrTransformScript node_modules/vite/dist/node/chunks/config.js:15615:9
 ❯ loadAndTransform node_modules/vite/dist/node/chunks/config.js:22945:64
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="b.test.js" timestamp="2026-12-25T07:11:47.413Z" hostname="localhost" tests="1" failures="1" errors="0" skipped="0" time="0.010527145">
        <testcase classname="b.test.js" name="rounds" time="0.008773241">
            <failure message="wrong" type="Error">
Error: wrong
 ❯ bad b.test.js:5:9
            </failure>
        </testcase>
    </testsuite>
</testsuites>
