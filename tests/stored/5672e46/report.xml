<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="lastcent" tests="6" time="3.855" failures="1" errors="0" skipped="5">
  <testsuite name="money.py" tests="6" time="3.855" failures="1" errors="0" skipped="5">
    <properties>
      <property name="seed" value="1" />
      <property name="interrupted" value="false" />
      <property name="lastcent" value="0.1.0" />
      <property name="hypothesis" value="6.179.0" />
      <property name="python" value="3.11.7" />
    </properties>
    <testcase classname="lastcent.money.py" name="refund-clawback" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">money.py / refund-clawback: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.money.py" name="parlay-settlement" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">money.py / parlay-settlement: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.money.py" name="subledger-tieout" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">money.py / subledger-tieout: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.money.py" name="journal" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">money.py / journal: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.money.py" name="allocation" time="3.855">
      <failure message="wrong answer" type="fail">money.py / allocation: fail
  Rules     leftover=first
  Limits    max_amount=1000000  max_weight=1000000000  max_parts=9
            negative_totals=true  zero_weights=true  fields=parts
  Declared  not at their defaults: leftover, max_amount, max_parts
  Cases     Hypothesis: 3; sweep: 297
  Not met   out of reach under these terms: total x weight past 2^64

money.py / allocation: wrong answer
  Input     total=1  weights=[1, 1]
  Answer    Field     Expected  Got  Difference
            parts[0]         1    0  -1 cent: this part is too low
  Working   the floors leave 1 over, for first
            part 1: 1 x 1/2 = 0.5; floor 0, plus 1 left over: 1, but the target
              gave 0
  Breaks    the law that the parts sum to the total
  Cause     This is exactly what shares-floored, negative-not-mirrored gives, on
            all 2,324 cases compared.
  Fault     shares-floored: every share is floored, and the cents left over are
              lost
            negative-not-mirrored: a negative total is floored downwards, so
              that a reversal does not undo its original
  Mend      Floor every share, then hand out the cents left over, one each.
            Split the absolute value, then turn the signs.
  Shrunk    from a case found by Hypothesis, in 2 steps and 61 calls
            Step  Change                         Entries  Largest number
               0  first found                          3               2
               1  a smaller one from the search        2               3
               2  simplify                             2               1
  Repeat    lastcent replay .lastcent/allocation/94f142285f22.json --rule allocation.leftover=first --limit allocation.max_amount=1000000 --limit allocation.max_parts=9</failure>
    </testcase>
    <testcase classname="lastcent.money.py" name="odds-conversion" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">money.py / odds-conversion: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
  </testsuite>
</testsuites>
