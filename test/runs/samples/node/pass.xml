<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="logs" time="0.005436" classname="test"/>
	<testcase name="skipped" time="0.000222" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="later" time="0.000200" classname="test">
		<skipped type="todo" message="true"/>
	</testcase>
	<testcase name="known" time="0.000557" classname="test" failure="known">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="known">
[Error [ERR_TEST_FAILURE]: known] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: known] }
		</failure>
	</testcase>
	<!-- tests 4 -->
	<!-- suites 0 -->
	<!-- pass 1 -->
	<!-- fail 0 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 2 -->
	<!-- duration_ms 230.582545 -->
</testsuites>
