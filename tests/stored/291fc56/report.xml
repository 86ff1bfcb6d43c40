<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="lastcent" tests="29" time="11.904" failures="2" errors="0">
  <testsuite name="shop" tests="14" time="7.136" failures="1" errors="0" skipped="13">
    <properties>
      <property name="seed" value="1" />
      <property name="interrupted" value="false" />
      <property name="lastcent" value="0.1.0" />
      <property name="hypothesis" value="6.179.0" />
      <property name="python" value="3.11.7" />
      <property name="warning" value="The saved cases in .lastcent/targets/gone were not replayed. It is named for no target of the config. Rename it, or remove it." />
    </properties>
    <testcase classname="lastcent.shop" name="refund-clawback" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / refund-clawback: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="parlay-settlement" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / parlay-settlement: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="subledger-tieout" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / subledger-tieout: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="journal" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / journal: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="allocation" time="7.136">
      <failure message="wrong answer; wrong answer" type="fail">shop / allocation: fail
  Loaded    money.py
  Rules     leftover=first
  Limits    max_amount=1000000000000  max_weight=1000000000  max_parts=9
            negative_totals=true  zero_weights=true  fields=parts
  Declared  not at their defaults: leftover, max_parts
  Cases     opening: 26; Hypothesis: 30; sweep: 244
  Calls     3,282 in all

shop / allocation: wrong answer
  Input     total=1  weights=[1, 1]
  Answer    Field     Expected  Got  Difference
            parts[0]         1    0  -1 cent: this part is too low
  Working   the floors leave 1 over, for first
            part 1: 1 x 1/2 = 0.5; floor 0, plus 1 left over: 1, but the target
              gave 0
  Breaks    the law that the parts sum to the total
  Cause     This is exactly what shares-floored, negative-not-mirrored gives, on
            all 2,300 cases compared. The case above shows shares-floored.
  Fault     shares-floored: every share is floored, and the cents left over are
            lost
  Fix       Floor every share, then give the cents left over, one each, to the
            first parts whose weight is not zero.
  Shrunk    The first failing case came from the opening. Shrinking it took 3
            steps and 97 calls.
            Step  Change                        Input
               0  first found                   total=26  weights=[17, 46]
               1  start from a smaller failure  total=9  weights=[7, 1]
               2  simplify                      total=1  weights=[7, 1]
               3  set numbers to 0 or 1         total=1  weights=[1, 1]
  Repeat    lastcent replay .lastcent/targets/shop/allocation/94f142285f22.json --target shop --rule allocation.leftover=first --limit allocation.max_parts=9

shop / allocation: wrong answer
  Input     total=-1  weights=[1, 1]
  Answer    Field     Expected  Got  Difference
            parts[1]         0   -1  -1 cent: this part is too low
  Working   the floors leave 1 over, for first, and the signs are then turned
            part 1: 1 x 1/2 = 0.5; floor 0, plus 1 left over: -1
            part 2: 1 x 1/2 = 0.5; floor 0, plus 0 left over: 0, but the target
              gave -1
  Breaks    the law that the parts sum to the total
  Cause     This is exactly what shares-floored, negative-not-mirrored gives, on
            all 2,300 cases compared.
  Fault     shares-floored: every share is floored, and the cents left over are
              lost
            negative-not-mirrored: a negative total is floored downwards, so
              that a reversal does not undo its original
  Fix       Floor every share, then give the cents left over, one each, to the
              first parts whose weight is not zero.
            Split the absolute value, then turn the signs.
  Shrunk    The first failing case came from the search. Shrinking it took 1
            step and 783 calls.
            Step  Change                 Input
               0  first found            total=-4  weights=[2, 3]
               1  set numbers to 0 or 1  total=-1  weights=[1, 1]
  Repeat    lastcent replay .lastcent/targets/shop/allocation/f01dcaeba0a2.json --target shop --rule allocation.leftover=first --limit allocation.max_parts=9</failure>
    </testcase>
    <testcase classname="lastcent.shop" name="odds-conversion" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / odds-conversion: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="invoice-totals" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / invoice-totals: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="partial-refund" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / partial-refund: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="currency-conversion" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / currency-conversion: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="minor-units" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / minor-units: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="points-ledger" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / points-ledger: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="receivables-ageing" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / receivables-ageing: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="bet-settlement" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / bet-settlement: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.shop" name="concurrent-journal" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">shop / concurrent-journal: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="cards" tests="15" time="4.768" failures="1" errors="0" skipped="14">
    <properties>
      <property name="seed" value="1" />
      <property name="interrupted" value="false" />
      <property name="lastcent" value="0.1.0" />
      <property name="hypothesis" value="6.179.0" />
      <property name="python" value="3.11.7" />
      <property name="warning" value="The saved cases in .lastcent/targets/gone were not replayed. It is named for no target of the config. Rename it, or remove it." />
    </properties>
    <testcase classname="lastcent.cards" name="refund-clawback" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / refund-clawback: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="parlay-settlement" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / parlay-settlement: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="subledger-tieout" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / subledger-tieout: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="journal" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / journal: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="allocation" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / allocation: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="odds-conversion" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / odds-conversion: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="invoice-totals" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / invoice-totals: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="partial-refund" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / partial-refund: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="currency-conversion" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / currency-conversion: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="minor-units" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / minor-units: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="points-ledger" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / points-ledger: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="receivables-ageing" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / receivables-ageing: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="bet-settlement" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / bet-settlement: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="concurrent-journal" time="0.000">
      <skipped message="The target does not offer it." type="not-checked">cards / concurrent-journal: not checked
  Why       The target does not offer it.</skipped>
    </testcase>
    <testcase classname="lastcent.cards" name="card-fee" time="4.768">
      <failure message="wrong answer" type="fail">cards / card-fee: fail
  Loaded    fees.py
  Limits    min_amount=1  max_amount=1000000  fields=answer
  Cases     opening: 6; Hypothesis: 30; sweep: 264
  Calls     2,371 in all

cards / card-fee: wrong answer
  Input     amount=18
  Answer    Field   Expected  Got  Difference
            answer        31   30          -1
  Working   amount * 29 / 1000: 0.522 rounds half-up to 1
            answer is 31, but the target gave 30
  Cause     This is exactly what rounded-floor gives, on all 2,300 cases
            compared.
  Fault     rounded-floor: amount * 29 / 1000 is rounded floor (line 6)
  Fix       Round amount * 29 / 1000 by the oracle's mode, as the working shows.
  Shrunk    The first failing case came from the opening. Shrinking it took 1
            step and 20 calls.
            Step  Change          Input
               0  first found     amount=29
               1  lower a number  amount=18
  Repeat    lastcent replay .lastcent/targets/cards/card-fee/f65ac1aff634.json --target cards</failure>
    </testcase>
  </testsuite>
</testsuites>
