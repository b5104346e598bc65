<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="math" time="0.002872" disabled="0" errors="0" tests="4" failures="3" skipped="0" hostname="localhost">
		<testcase name="adds" time="0.000783" classname="test"/>
		<testsuite name="nested" time="0.000583" disabled="0" errors="0" tests="1" failures="1" skipped="0" hostname="localhost">
			<testcase name="divides" time="0.000362" classname="test" failure="wrong">
				<failure type="testCodeFailure" message="wrong">
[Error [ERR_TEST_FAILURE]: wrong] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: wrong] }
				</failure>
			</testcase>
		</testsuite>
		<testcase name="doubles 1" time="0.000110" classname="test" failure="wrong">
			<failure type="testCodeFailure" message="wrong">
[Error [ERR_TEST_FAILURE]: wrong] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: wrong] }
			</failure>
		</testcase>
		<testcase name="doubles 2" time="0.000089" classname="test" failure="wrong">
			<failure type="testCodeFailure" message="wrong">
[Error [ERR_TEST_FAILURE]: wrong] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: wrong] }
			</failure>
		</testcase>
	</testsuite>
	<testcase name="odd &lt;é> &amp; #1 [x] (y)" time="0.000080" classname="test" failure="wrong">
		<failure type="testCodeFailure" message="wrong">
[Error [ERR_TEST_FAILURE]: wrong] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: wrong] }
		</failure>
	</testcase>
	<testcase name="skipped" time="0.000097" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="later" time="0.000152" classname="test">
		<skipped type="todo" message="true"/>
	</testcase>
	<testsuite name="math" time="0.003162" disabled="0" errors="0" tests="1" failures="1" skipped="0" hostname="localhost">
		<testcase name="rounds" time="0.001475" classname="test" failure="wrong">
			<failure type="testCodeFailure" message="wrong">
[Error [ERR_TEST_FAILURE]: wrong] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: wrong] }
			</failure>
		</testcase>
	</testsuite>
	<testcase name="fine" time="0.000187" classname="test"/>
	<!-- tests 9 -->
	<!-- suites 3 -->
	<!-- pass 2 -->
	<!-- fail 5 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 336.626001 -->
</testsuites>
